// The layout of a PDF. Every word arrives as a string in `paper`, and a string is never markup.
#let paper = json(bytes(sys.inputs.paper))
#let colour = paper.colours.pairs().map(((name, code)) => (name, rgb(code))).to-dict()
#let hairline = 0.4pt + colour.rule

#set document(title: paper.title)
#set text(
  font: paper.fonts, size: 10pt, fill: colour.ink, lang: paper.language, region: paper.region,
  hyphenate: false, ligatures: false, cjk-latin-spacing: none, top-edge: 0.76em, bottom-edge: -0.2em,
)
#set par(leading: 0.46em, spacing: 0.95em, linebreaks: "optimized")
#set page(
  width: paper.width * 1pt, height: paper.height * 1pt,
  margin: (x: paper.margin * 1pt, top: 2.2cm, bottom: 2.3cm),
  footer: context {
    set text(size: 8pt, fill: colour.muted)
    grid(
      columns: (1fr, 5em), align: (left, right), inset: (top: 5pt), stroke: (top: hairline),
      paper.running_title, [#counter(page).get().first() / #counter(page).final().first()],
    )
  },
)
// A date stays whole, and so does a word whose hyphen Spanish would repeat on the next line.
#show regex("[\p{Latin}\d]+(-[\p{Latin}\d]+)+"): box
// Korean breaks between words.
#show regex("[^\s\u{200b}]*\p{Hangul}[^\s\u{200b}]*"): box

#let span(part) = {
  let body = part.text
  let look = part.at("look", default: "")
  let role = part.at("role", default: "")
  if look in ("bold", "bold_italic") { body = strong(body) }
  if look in ("italic", "bold_italic") { body = emph(body) }
  if look in ("code", "quiet") { body = text(size: 0.88em, fill: colour.muted, body) }
  if role == "flag" { body = text(fill: colour.alarm, weight: "bold", body) }
  if role == "counter" { body = text(fill: colour.heading, body) }
  if "tone" in part { body = text(fill: colour.at(part.tone), body) }
  if "flagged" in part { body = highlight(fill: colour.mark, body) }
  if "link" in part { body = link(label(part.link), body) }
  if role == "citation" {
    body = sym.wj + super(typographic: false, size: 0.66em, text(fill: colour.accent, weight: "regular", body))
  }
  body
}
#let words(spans) = spans.map(span).join()
#let anchor(name) = if name != "" [#metadata(none)#label(name)]

#show title: set text(size: 23pt, weight: "bold", fill: colour.heading)
#show title: set par(leading: 0.25em)
#show title: it => block(below: 12pt, stroke: (top: 3pt + colour.heading), inset: (top: 16pt), width: 100%, it.body)
#show heading: set text(fill: colour.heading, weight: "bold")
#show heading: set par(leading: 0.3em)
#show heading: set block(sticky: true, breakable: false, above: 16pt, below: 7pt)
#show heading.where(level: 1): set text(size: 14pt)
#show heading.where(level: 1): set block(above: 22pt, below: 9pt)
#show heading.where(level: 2): set text(size: 11.5pt, fill: colour.accent)
#show heading.where(level: 3): set text(size: 10pt, fill: colour.ink)

#let caption(spans) = if spans != none {
  block(sticky: true, breakable: false, above: 15pt, below: 7pt, text(size: 9.5pt, par(words(spans))))
}

#let notice(lines, edge, fill) = block(
  width: 100%, inset: (x: 10pt, y: 8pt), above: 12pt, below: 12pt, fill: fill, stroke: (left: 2pt + edge),
  text(size: 8.5pt, for line in lines { par(words(line.spans)) }),
)

// Markers are given or drawn, so that the text of the file is known.
#let items(lines) = for line in lines {
  let marker = if line.marker == "" {
    pad(top: 3.6pt, left: 2pt, circle(radius: 1.5pt, fill: if line.level == 1 { colour.accent } else { colour.muted }))
  } else { text(fill: colour.accent, weight: "bold", line.marker) }
  block(spacing: 0.75em, pad(left: (line.level - 1) * 18pt, grid(
    columns: (18pt, 1fr), marker, par(words(line.spans)),
  )))
}

// They split only if they might not fit on a page of their own.
#let contents(lines) = block(breakable: lines.len() > 30, above: 20pt, below: 20pt, width: 100%, {
  set text(size: 9.5pt)
  for line in lines {
    if line.style == "contents_title" {
      block(below: 5pt, text(size: 11.5pt, weight: "bold", fill: colour.heading, words(line.spans)))
    } else {
      let target = label(line.target)
      block(spacing: 0pt, inset: (y: 4pt), stroke: (bottom: hairline), grid(
        columns: (1fr, 3em), align: (left, right + bottom),
        pad(left: (line.level - 1) * 14pt, link(target, words(line.spans))),
        link(target, context text(fill: colour.muted, str(counter(page).at(target).first()))),
      ))
    }
  }
})

#let tiles(exhibit) = block(breakable: false, above: 14pt, below: 14pt, {
  let looks(x) = (
    (size: 8.5pt, fill: colour.muted),
    (size: exhibit.sizes.at(x) * 1pt, weight: "bold", fill: colour.heading),
    (size: 8.5pt, fill: colour.muted),
  )
  let (last, count) = (exhibit.rows.len() - 1, exhibit.rows.first().len())
  grid(
    columns: if count == 1 { (50%,) } else { (1fr,) * count }, column-gutter: 7pt, fill: colour.tint,
    stroke: (_, y) => if y == 0 { (top: 1.5pt + colour.accent) },
    inset: (_, y) => (x: 9pt, top: if y == 0 { 9pt } else { 3pt }, bottom: if y == last { 9pt } else { 2pt }),
    ..exhibit.rows.enumerate().map(((y, row)) => row.enumerate().map(
      ((x, cell)) => text(..looks(x).at(y), words(cell)),
    )).flatten(),
  )
})

#let rows-of(exhibit) = {
  let (header, ..body) = exhibit.rows
  let is-total(y) = exhibit.has_total and y == body.len()
  set text(size: exhibit.size * 1pt, number-width: "tabular")
  set par(leading: 0.3em)
  let row(y, cells) = cells.enumerate().map(((x, cell)) => table.cell(
    breakable: y in exhibit.tall_rows,
    (if x == 0 { anchor(exhibit.anchors.at(y - 1, default: "")) })
      + (if is-total(y) { strong(words(cell)) } else { words(cell) }),
  ))
  block(above: 7pt, below: 15pt, breakable: not exhibit.is_short, table(
    columns: exhibit.widths.map(width => width * 1pt),
    inset: (x: exhibit.size * 0.55pt, y: exhibit.size * 0.45pt),
    align: (x, y) => (if exhibit.numeric.at(x) { right } else { left }) + (if y == 0 { bottom } else { top }),
    fill: (_, y) => if is-total(y) { colour.tint },
    stroke: (_, y) => (
      top: if y == 1 or is-total(y) { 0.8pt + colour.heading },
      bottom: if y == 0 { 0.8pt + colour.heading } else { hairline },
    ),
    table.header(..header.map(cell => text(weight: "bold", fill: colour.heading, words(cell)))),
    ..body.enumerate(start: 1).map(((y, cells)) => row(y, cells)).flatten(),
  ))
}

#let part(it) = if it.kind == "title" {
  title(words(it.spans))
} else if it.kind == "heading" {
  heading(level: it.level, anchor(it.anchor) + words(it.spans))
} else if it.kind in ("byline", "note") {
  block(spacing: 7pt, sticky: it.leads, text(size: 8.5pt, fill: colour.muted, par(words(it.spans))))
} else if it.kind == "verified" {
  notice(it.lines, colour.accent, colour.tint)
} else if it.kind == "warning" {
  notice(it.lines, colour.alarm, colour.alarm_tint)
} else if it.kind == "list" {
  block(items(it.lines))
} else if it.kind == "contents" {
  contents(it.lines)
} else if it.kind == "picture" {
  caption(it.caption)
  block(above: 7pt, below: 15pt, image(it.file, width: it.width * 1pt, alt: it.description))
} else if it.kind in ("tiles", "table") {
  caption(it.caption)
  if it.kind == "tiles" { tiles(it) } else { rows-of(it) }
} else {
  block(sticky: it.leads, par(words(it.spans)))
}

#for section in paper.sections {
  set page(flipped: section.is_landscape)
  for it in section.parts { part(it) }
}
