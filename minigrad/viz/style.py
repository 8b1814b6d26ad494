"""The colours and fonts that every picture shares.

Values are blue and gradients are orange, a pair that stays apart under each common kind of colour
blindness. Colour is never the only sign: there is always a caption, a place or a pattern too.
"""

INK, MUTED, LINE, FAINT = "#1b2430", "#566170", "#8791a0", "#d5dae1"
PAPER, SHADE = "#ffffff", "#f1f3f6"
VALUE, VALUE_TINT, BLUE = "#0b4a7d", "#e6f1fa", "#0072b2"
GRADIENT, GRADIENT_TINT, ORANGE = "#8a3800", "#fdeeda", "#d55e00"
AMBER, SKY = "#f2b450", "#8cc8ee"
RED, PINK, RED_TINT = "#b3123a", "#f7a8b4", "#fbe4ea"  # only for what has gone wrong

# Each list holds fonts of equal widths, so text fits its box wherever an SVG is opened.
SANS = "Helvetica,Arial,Liberation Sans,sans-serif"
MONO = "Menlo,DejaVu Sans Mono,Liberation Mono,Courier New,monospace"
MONO_SIZE, MONO_LETTER = 13.5, 8.15  # the height and width of a letter, in points
