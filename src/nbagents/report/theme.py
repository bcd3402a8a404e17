"""The colours and type that every format of a report shares."""

from nbagents.charting import colours

INK, MUTED, ACCENT, RULE = map(str.upper, (colours.INK, colours.MUTED, colours.ACCENT, colours.RULE))
HEADING, TINT, MARK = "#173F5F", "#EEF3F8", "#FFEDB8"
ALARM, ALARM_TINT, GOOD, BAD = "#B3261E", "#FDF1E7", "#1B7A4B", "#B3261E"

COLOURS = {name.lower(): code for name, code in dict(vars()).items() if name.isupper()}
"""By name, for style sheets. A `Span.tone` is one of the names."""

FONT = "Arial"
"""Every system has it or a twin of the same widths, so lines and pages break alike."""
EAST_ASIAN_FONTS = {
    "Kore": "Malgun Gothic",
    "Hans": "Microsoft YaHei",
    "Hant": "Microsoft JhengHei",
    "Jpan": "Yu Gothic",
}
"""For Office files, by script."""
