"""The zoning engine of Berlanga et al. (2004): ink shares and holes, under an evolved metric."""
