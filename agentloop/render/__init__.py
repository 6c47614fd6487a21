"""From a reply to a picture: extraction, cleaning, and rendering in killable workers."""
