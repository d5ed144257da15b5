"""The only places that read what people type, paste or save."""
