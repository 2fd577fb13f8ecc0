"""From presets, files and overrides to one scenario."""
