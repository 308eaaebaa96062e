"""Clients of the web services: data.gov.in, Agmarknet 2.0 and Open-Meteo."""
