"""The CSS that browsers understand and resvg does not, resolved into plain SVG attributes."""
