"""Write registrations into a photo library as keywords."""
