"""The bundled scenarios: data only, read with importlib.resources."""
