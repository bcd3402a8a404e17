text:
  space: " "
  summary: Zusammenfassung
  limits: Grenzen der Daten
  method: >-
    Welche Spalten untersucht und ob sie summiert oder gemittelt werden, wurde nach Regeln anhand ihrer Namen
    und Werte entschieden, ohne Kenntnis des Fachgebiets.
metric:
  sum: die Summe von {m}
  named: die Summe von {m}
  mean: der Mittelwert von {m}
  rate: die Quote „{m}“
  count: die Zahl der Zeilen
heading: {sum: "Summe von {m}", named: "{m}", mean: "Mittelwert von {m}", rate: "Quote „{m}“", count: Zeilen}
whole: {sum: "der Summe von {m}", named: "der Summe von {m}", count: der Zeilen}
formula:
  sum: die Summe von {m}
  mean: der Mittelwert von {m}
  rate: der Prozentsatz der Zeilen, in denen {m} wahr oder 1 ist
  count: die Zahl der Zeilen
period: {day: Tag, week: Woche, month: Monat, year: Jahr}
at:
  day: am {at}
  week: in der Woche ab {at}
  month: im Monat {at}
  year: im Jahr {at}
  span: vom {start} bis {end}
axis:
  day: Tag
  week: Woche ab
  month: Monat
  year: Jahr
  rows: Zeilen
  column: Spalte
  correlation: Korrelation mit {m}
  statistic: Kennzahl
  min: Minimum
  median: Median
  mean: Mittelwert
  max: Maximum
title:
  plan: Standardanalyse von {table}
  in_table: "{title} in {table}"
  overview: Überblick und Datenqualität von {table}
  numbers: Die Zahlen in {table} auf einen Blick
  trend: "{heading} je {period}"
  breakdown: "{heading} nach {by}"
  concentration: Konzentration nach {by}
  distribution: Verteilung von {m}
  relationships: Zusammenhänge mit {m}
task:
  overview: Zeilen, fehlende Werte und doppelte Zeilen von {table} zählen.
  trend: Zeigen, wie sich {metric} je {period} nach {date} entwickelt; Wachstum ohne unvollständige Zeiträume.
  breakdown: Zeigen, wie sich {metric} nach {by} unterscheidet.
  concentration: Zeigen, wie stark {metric} von wenigen Werten von {by} abhängt.
  distribution: Den üblichen Bereich und die Extremwerte von {m} bestimmen.
  relationships: Die Spalten finden, mit denen {m} zusammenhängt.
caption:
  numbers: Spannweite und Mitte der untersuchten Zahlenspalten.
  trend: "{heading} je {period} nach {date}."
  partial: Ein unvollständig wirkender Zeitraum ist heller gezeichnet.
  breakdown: "{heading} nach {by}."
  small: Hellere Balken beruhen auf zu wenigen Zeilen, um belastbar zu sein.
  concentration: "Die führenden Werte von {by}: {heading}."
  distribution: Zeilen je Klasse von {m}.
  extremes: Die Extremwerte in {count} der Zeilen sind nicht gezeichnet.
  correlations: Korrelation mit {m}
  correlations_explained: Korrelation mit {m}; ein längerer Balken bedeutet einen engeren linearen Zusammenhang.
  leading: "{average} nach {leading}."
overview:
  overall: "{Metric} beträgt {value}."
  dated: Die Tabelle {table} hat {rows} Zeilen aus der Zeit von {first} bis {last}.
  one_date: Die Tabelle {table} hat {rows} Zeilen, datiert auf {first}.
  undated: Die Tabelle {table} hat {rows} Zeilen.
  one_row: Die Tabelle {table} hat eine einzige Zeile.
  complete: In {table} fehlen keine Werte.
  one_gap: In {table} fehlt der Wert der Spalte {column} in {rows} der Zeilen ({share}).
  gaps: In {table} haben {count} Spalten Lücken, bis zu {share} der Zeilen in {column}.
  no_repeats: Keine Zeile kommt doppelt vor.
  repeats: Exakte Kopien früherer Zeilen, insgesamt {count}, wurden mitgezählt und könnten Dubletten sein.
  unsettled: "Diese Analyse lässt aus, was in {table} nicht sicher lesbar war, nämlich {columns}; der Anhang nennt die Abhilfe."
  few_rows: Die Tabelle {table} hat zu wenige Zeilen für allgemeine Schlüsse.
trend:
  rose_by: "{Metric} lag {recent} bei {new}, das sind {percent} mehr als {earlier} ({old})."
  fell_by: "{Metric} lag {recent} bei {new}, das sind {percent} weniger als {earlier} ({old})."
  rose: "{Metric} lag {recent} bei {new} und damit höher als {earlier} ({old})."
  fell: "{Metric} lag {recent} bei {new} und damit niedriger als {earlier} ({old})."
  same: "{Metric} lag {recent} bei {new}, genau wie {earlier}."
  range: Unter den vollständigen Zeiträumen war {metric} {peak} am höchsten ({high}) und {trough} am niedrigsten ({low}).
  typical: Im Mittel der vollständigen Zeiträume mit Daten sind es {mean} je {period}.
  flat: "{Metric} lag in jedem vollständigen Zeitraum bei {value}."
  lag_7: Der Vergleich in der Zusammenfassung stellt gleiche Wochentage gegenüber.
  lag_12: Der Vergleich in der Zusammenfassung stellt die Monate denen des Vorjahres gegenüber.
  partial_first: Der erste Zeitraum von {table} ({at}) wirkt unvollständig und bleibt bei Wachstum, Hoch und Tief außen vor.
  partial_last: Der letzte Zeitraum von {table} ({at}) wirkt unvollständig und bleibt bei Wachstum, Hoch und Tief außen vor.
breakdown:
  leads_share: Nach {by} führt „{first}“ mit {share} {whole}.
  even: Nach {by} ist die Verteilung recht gleichmäßig, von „{first}“ mit {share} {whole} bis „{last}“ mit {least}.
  leads: Nach {by} führt „{first}“; dort beträgt {metric} {value}.
  tie: Nach {by} teilen sich „{first}“ und „{second}“ den ersten Platz; {metric} beträgt jeweils {value}.
  ahead: "{Metric} ist bei „{first}“ am höchsten ({value}), gefolgt von „{second}“ ({next})."
  last: Am Ende steht „{last}“ ({low}).
  per_row: Je Zeile hat „{first}“ mit {value} den höchsten Mittelwert und „{last}“ mit {low} den niedrigsten.
  gained: Der Anteil von „{group}“ stieg von {old} im früheren Teil des Zeitraums auf {new} im späteren.
  lost: Der Anteil von „{group}“ fiel von {old} im früheren Teil des Zeitraums auf {new} im späteren.
  range: Nach {by} ist {metric} bei „{first}“ am höchsten ({high}) und bei „{last}“ am niedrigsten ({low}).
  steady_range: >-
    Unter den Gruppen von {by} mit genug Zeilen ist {metric} bei „{first}“ am höchsten ({high}) und bei
    „{last}“ am niedrigsten ({low}).
  level: Nach {by} beträgt {metric} in jeder Gruppe {value}.
  most_rows: Die größte Gruppe ist „{first}“ mit {rows} Zeilen.
  blank: In {rows} der Zeilen fehlt {by}; sie gehören zu keiner Gruppe, zählen aber in den Gesamtwerten mit.
  one_small: Die Gruppe „{smallest}“ von {by} beruht auf nur {rows} der Zeilen und ist nicht belastbar.
  small: Von den {all} Gruppen von {by} haben {count} zu wenige Zeilen, um belastbar zu sein, etwa „{smallest}“ mit {rows}.
  all_small: Jede Gruppe von {by} hat zu wenige Zeilen, um belastbar zu sein.
concentration:
  fifth: Auf die obersten {members} der {all} Werte von {by} entfallen {share} {whole}.
  narrow: Die Basis ist schmal, denn auf das oberste Fünftel ({members} von {all}) entfallen {share} {whole}.
  broad: Die Basis ist recht breit, denn auf das oberste Fünftel ({members} von {all}) entfallen {share} {whole}.
  leader: An der Spitze steht „{first}“ mit {value} oder {share}.
distribution:
  typical: Der Median von {m} ist {median}, bei Werten von {min} bis {max}.
  middle: Die mittlere Hälfte der Zeilen liegt zwischen {q1} und {q3}.
  constant: In jeder Zeile ist {m} gleich {min}.
  pulled_up: Große Werte heben den Mittelwert auf {mean}; eine typische Zeile beschreibt der Median besser.
  pulled_down: Kleine Werte drücken den Mittelwert auf {mean}; eine typische Zeile beschreibt der Median besser.
  extremes: In {count} der Zeilen ist {m} extrem; Summen und Mittelwerte enthalten sie, daher lohnt ein Blick darauf.
  negatives: In {count} der Zeilen ist {m} negativ; in den Summen ist das verrechnet.
relationships:
  differs: "Am deutlichsten unterscheidet sich {average} nach {leading}: {high} bei „{first}“ gegenüber {low} bei „{last}“."
  alike: Nach keiner der verglichenen Gruppierungen unterscheidet sich {average} deutlich.
  rises: Von den verglichenen Zahlen hängt {column} am engsten mit {m} zusammen, gleichläufig (Korrelation {r}).
  falls: Von den verglichenen Zahlen hängt {column} am engsten mit {m} zusammen, gegenläufig (Korrelation {r}).
  lockstep: Die Spalte {column} bewegt sich fast im Gleichschritt mit {m} (Korrelation {r}); beide messen womöglich dasselbe.
  weak: >-
    Die verglichenen Zahlen ({columns}) hängen höchstens schwach linear mit {m} zusammen, am ehesten {column}
    (Korrelation {r}).
  caution: Zusammenhänge zwischen Spalten und Unterschiede zwischen Gruppen belegen keine Ursache.
define:
  rows_used: Verwendet die Zeilen von {table}, in denen {m} eine endliche Zahl ist.
  settled_only: Ohne die Spalten, deren Lesart offen ist.
  all_rows: Verwendet alle Zeilen von {table}.
  joined: "{by} stammt aus der Zeile von {other}, deren {key} gleich {column} ist, und fehlt, wenn es keine gibt."
  rows: Die Zahl der Zeilen in {table}.
  repeats: >-
    Die Zahl der Zeilen in {table}, die in jeder Spalte einer früheren Zeile gleichen. Fehlende Werte gelten
    als gleich.
  missing: >-
    Für jede Spalte von {table} mit fehlenden oder unendlichen Werten die Zahl der betroffenen Zeilen und ihr
    Prozentsatz an allen Zeilen.
  overall: Über die ganze Tabelle {formula}.
  first: Der früheste Wert von {date} in {table}, ohne Uhrzeit.
  last: Der späteste Wert von {date} in {table}, ohne Uhrzeit.
  numbers: "Minimum, Median, Mittelwert und Maximum der endlichen Werte dieser Spalten von {table}: {columns}."
  periods: >-
    Je {period} laut Kalender nach {date}, sofern es Zeilen gibt (Wochen beginnen montags), {formula}, die Zahl
    der Zeilen und partial: 1 für einen ersten oder letzten Zeitraum, der {partial}, sonst 0.
  partial_rows: unter 70 % des Medians der Zeilen der übrigen hat
  partial_calendar: >-
    an seinem äußeren Ende mehr Tage ohne Zeilen hat als jeder andere an diesem Ende, oder mehr als deren Median
    und zugleich unter 70 % des Medians ihrer Zeilen
  full: Die Zeiträume von {periods}, die nicht unvollständig sind.
  ends: Der erste und der letzte Zeitraum von {periods}.
  windows: >-
    Aus den vollständigen Zeiträumen von {periods} {formula} in zwei Fenstern, mit deren Grenzen und Zahl der
    Zeiträume und Zeilen. Recent umfasst die letzten {length}; earlier ist um {lag} zurückversetzt. Beide werden gekürzt,
    wenn earlier vor dem ersten vollständigen Zeitraum begänne.
  groups_added: >-
    Für jeden Wert von {by} {formula}{average}, die Zeilen und der Prozentanteil am Ganzen, das Zeilen ohne {by}
    einschließt. Ist eine Gruppe negativ, bleiben die Anteile leer.
  average: ", der Mittelwert"
  halves: >-
    Dazu die Anteile bis zur und nach der Mitte zwischen dem ersten und letzten Tag von {date} und ihre
    Differenz in Prozentpunkten.
  groups_averaged: >-
    Für jeden Wert von {by} {formula} und die Zeilen. Steady wiederholt den Wert für Gruppen ab {small} Zeilen.
  unlabelled: Die Zahl der Zeilen ohne {by}.
  leaders: >-
    Die 10 Werte von {by}, bei denen {formula} am größten ist (auf sechs Dezimalen; bei Gleichstand nach Namen),
    mit dem Prozentanteil am Ganzen, das Zeilen ohne {by} einschließt. Ist einer negativ, bleiben die Anteile leer.
  parts: >-
    Für alle Werte von {by} und für das Fünftel (aufgerundet), bei dem {formula} am größten ist, ihre Zahl und
    ihr Prozentanteil am Ganzen, das Zeilen ohne {by} einschließt. Ist einer negativ, bleiben die Anteile leer.
  quartiles: >-
    Minimum, Median, Maximum und Mittelwert von {m}. q1 und q3 sind die kleinsten Werte, die mindestens 25 % und
    75 % der Zeilen nicht überschreiten.
  extremes: >-
    Wie viele Werte {m} hat, wie viele negativ und wie viele extrem sind: um mehr als das Dreifache von q3 - q1
    unter q1 oder über q3 (keine, wenn q1 gleich q3 ist).
  bands: >-
    Zeilen je Klasse von {m}, vom Beginn bis ausschließlich zur nächsten, ohne die Extremwerte aus {counts}.
    Klassen beginnen bei Vielfachen der kleinsten Breite aus 1, 2 oder 5 mal einer Zehnerpotenz, die mindestens
    die Spannweite geteilt durch 24{least} beträgt (1, wenn es keine Spannweite gibt).
  whole_bands: " und mindestens 1"
  correlations: >-
    Pearson-Korrelation von {m} mit jeder dieser Spalten, auf sechs Dezimalen, und ihr Betrag: {columns}. Sie
    nutzt Zeilen, in denen beide endlich sind, und ist bei weniger als {small} Zeilen oder einer Konstanten leer.
  leading: >-
    Von den Spalten {columns} diejenige mit der Gruppe ab {small} Zeilen, deren Mittelwert von {m} die meisten
    Standardfehler vom Gesamtmittel entfernt liegt. Bei Gleichstand gilt die zuerst genannte.
  leading_groups: >-
    Für jeden Wert von {leading} der Mittelwert von {m} (bei Ja oder Nein in Prozent) und die Zeilen. Für Gruppen
    ab {small} Zeilen wiederholt steady den Mittelwert; distance ist sein Abstand vom Gesamtmittel, geteilt durch
    die Standardabweichung der gesamten Stichprobe, mal der Wurzel der Zeilen, auf vier Dezimalen.
