"""The public values, and the tools that every other layer uses. Nothing here knows a wire format."""
