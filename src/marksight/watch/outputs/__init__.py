"""Where events go: a webhook, MQTT and ASTERIX."""
