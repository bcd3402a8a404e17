# {m} is the measure's column, {by} the grouping's, {date} the dates' and {table} the table's name.
# {metric}, {Metric}, {heading}, {whole}, {formula} and {period} are filled from the groups of those names.
# A phrase that takes a condition is exactly one sentence.
text:
  space: " "
  summary: Summary
  limits: Limits of the data
  method: >-
    The columns to analyse, and whether to add them up or average them, were chosen by rule from their names
    and values, without knowledge of the subject.
metric: {sum: "total {m}", named: "the sum of {m}", mean: "average {m}", rate: "the “{m}” rate", count: "the number of rows"}
heading: {sum: "Total {m}", named: "{m}", mean: "Average {m}", rate: "Rate of “{m}”", count: "Rows"}
whole: {sum: "total {m}", named: "{m}", count: "the rows"}
formula:
  sum: the sum of {m}
  mean: the mean of {m}
  rate: the percentage of rows in which {m} is true or 1
  count: the number of rows
period: {day: day, week: week, month: month, year: year}
at:
  day: on {at}
  week: in the week of {at}
  month: in {at}
  year: in {at}
  span: from {start} to {end}
axis:
  day: Day
  week: Week starting
  month: Month
  year: Year
  rows: Rows
  column: Column
  correlation: Correlation with {m}
  statistic: Statistic
  min: Minimum
  median: Median
  mean: Mean
  max: Maximum
title:
  plan: Standard analysis of {table}
  in_table: "{title} in {table}"
  overview: Overview and data quality of {table}
  numbers: The numbers in {table} at a glance
  trend: "{heading} by {period}"
  breakdown: "{heading} by {by}"
  concentration: Concentration by {by}
  distribution: Distribution of {m}
  relationships: What goes with {m}
task:
  overview: Count the rows, missing values and repeated rows of {table}.
  trend: Follow {metric} by {period} of {date}, leaving partial periods out of growth.
  breakdown: Compare {metric} across the values of {by}.
  concentration: Find how far {metric} rests on the leading values of {by}.
  distribution: Find the typical range of {m} and its extreme values.
  relationships: Find the columns that {m} varies with.
caption:
  numbers: Range and centre of the main number columns.
  trend: "{heading} by {period} of {date}."
  partial: A {period} that looks partial is drawn lighter.
  breakdown: "{heading} by {by}."
  small: Lighter bars rest on too few rows to lean on.
  concentration: The leading values of {by}, by {metric}.
  distribution: Rows in each band of {m}.
  extremes: The extreme values in {count} of the rows are not drawn.
  correlations: Correlation with {m}
  correlations_explained: Correlation with {m}, where a longer bar means a closer straight-line link.
  leading: "{average} by {leading}."
overview:
  overall: "{Metric} came to {value}."
  dated: The table {table} has {rows} rows, dated {first} to {last}.
  one_date: The table {table} has {rows} rows, dated {first}.
  undated: The table {table} has {rows} rows.
  one_row: The table {table} has a single row.
  complete: No values are missing in {table}.
  one_gap: In {table}, the column {column} lacks a value in {rows} of the rows ({share}).
  gaps: In {table}, {count} columns have missing values, up to {share} of the rows in {column}.
  no_repeats: No row repeats another.
  repeats: Exact copies of an earlier row, {count} in all, were kept and counted, and may be duplicates.
  unsettled: "This analysis leaves out what could not be read with certainty in {table}, namely {columns}; the appendix says how to settle it."
  few_rows: The table {table} has too few rows to support general conclusions.
trend:
  rose_by: "{Metric} came to {new} {recent}, up {percent} on the {old} {earlier}."
  fell_by: "{Metric} came to {new} {recent}, down {percent} on the {old} {earlier}."
  rose: "{Metric} came to {new} {recent}, up on the {old} {earlier}."
  fell: "{Metric} came to {new} {recent}, down on the {old} {earlier}."
  same: "{Metric} came to {new} {recent}, the same as {earlier}."
  range: Among full {period}s, {metric} peaked {peak} ({high}), and the low came {trough} ({low}).
  typical: The average for a full {period} with data is {mean}.
  flat: "{Metric} came to {value} in each full {period}."
  lag_7: The comparison in the summary sets like weekdays against each other.
  lag_12: The comparison in the summary sets months against the same months a year before.
  partial_first: The first {period} of {table} ({at}) looks partial, so growth, peak and low leave it out.
  partial_last: The last {period} of {table} ({at}) looks partial, so growth, peak and low leave it out.
breakdown:
  leads_share: By {by}, “{first}” leads with {share} of {whole}.
  even: By {by}, the split is fairly even, with “{first}” at {share} of {whole} and “{last}” at {least}.
  leads: By {by}, “{first}” leads, with {metric} at {value}.
  tie: By {by}, “{first}” and “{second}” share first place, with {metric} at {value} each.
  ahead: By {metric}, “{first}” comes first ({value}), followed by “{second}” ({next}).
  last: Last is “{last}” ({low}).
  per_row: Per row, “{first}” has the highest average, at {value}, and “{last}” the lowest, at {low}.
  gained: The share of “{group}” rose from {old} in the earlier part of the period to {new} in the later.
  lost: The share of “{group}” fell from {old} in the earlier part of the period to {new} in the later.
  range: By {by}, {metric} is highest for “{first}” ({high}) and lowest for “{last}” ({low}).
  steady_range: >-
    Among the {by} groups with enough rows, {metric} is highest for “{first}” ({high}) and lowest for
    “{last}” ({low}).
  level: By {by}, {metric} is {value} in every group.
  most_rows: The largest group is “{first}”, with {rows} rows.
  blank: In {rows} of the rows there is no {by}; they belong to no group, but count in the overall figures.
  one_small: The {by} group “{smallest}” rests on only {rows} of the rows, too few to lean on.
  small: Of the {all} {by} groups, {count} have too few rows to lean on, such as “{smallest}” with {rows}.
  all_small: Every {by} group has too few rows to lean on.
concentration:
  fifth: The top {members} of the {all} values of {by} make up {share} of {whole}.
  narrow: The base is narrow, as the top fifth ({members} of {all}) make up {share} of {whole}.
  broad: The base is fairly broad, as the top fifth ({members} of {all}) make up {share} of {whole}.
  leader: The largest, “{first}”, accounts for {value}, or {share}.
distribution:
  typical: The median of {m} is {median}, in a range from {min} to {max}.
  middle: The middle half of the rows lies between {q1} and {q3}.
  constant: In every row, {m} is {min}.
  pulled_up: Large values pull the mean up to {mean}, so the median is the safer guide to a typical row.
  pulled_down: Small values pull the mean down to {mean}, so the median is the safer guide to a typical row.
  extremes: In {count} of the rows {m} is extreme; totals and averages include them, so they are worth a look.
  negatives: In {count} of the rows {m} is negative; totals are net of them.
relationships:
  differs: >-
    The clearest difference in {average} is by {leading}: {high} for “{first}” against {low} for “{last}”.
  alike: None of the groupings compared shows a clear difference in {average}.
  rises: Of the numbers compared, {column} goes most closely with {m}, in the same direction (correlation {r}).
  falls: Of the numbers compared, {column} goes most closely with {m}, in the opposite direction (correlation {r}).
  lockstep: >-
    The column {column} moves almost in lockstep with {m} (correlation {r}), so they may measure much the
    same thing.
  weak: >-
    The numbers compared ({columns}) have at best a weak straight-line link with {m}; the closest is {column}
    (correlation {r}).
  caution: Links between columns and differences between groups show what goes together, not what causes what.
define:
  rows_used: Uses the rows of {table} in which {m} is a finite number.
  settled_only: Leaves out the columns whose reading is unsettled.
  all_rows: Uses all rows of {table}.
  joined: "{by} comes from the row of {other} whose {key} equals {column}, and is missing if there is none."
  rows: The number of rows in {table}.
  repeats: >-
    The number of rows in {table} that equal an earlier row in every column. Missing values equal each other.
  missing: >-
    For each column of {table} with missing or infinite values, how many rows have one, and that as a
    percentage of all rows.
  overall: Over the whole table, {formula}.
  first: The earliest {date} in {table}, without the time of day.
  last: The latest {date} in {table}, without the time of day.
  numbers: >-
    Minimum, median, mean and maximum of the finite values in each of these columns of {table}: {columns}.
  periods: >-
    For each calendar {period} of {date} that has rows (weeks start on Monday), {formula}, the number of rows,
    and partial: 1 for a first or last {period} that {partial}, otherwise 0.
  partial_rows: has under 70% of the median rows of the others
  partial_calendar: >-
    has more days without rows at its outer end than any other has at that end, or more than their median
    together with under 70% of their median rows
  full: The periods of {periods} that are not partial.
  ends: The first and the last period of {periods}.
  windows: >-
    From the periods of {periods} that are not partial, {formula} in two windows, with their bounds and their
    numbers of periods and rows. Recent is up to the latest {length}; earlier is the same moved back by {lag}. Both are
    shortened if earlier would reach before the first full {period}.
  groups_added: >-
    For each value of {by}, {formula}{average}, the rows, and its percentage share of the whole, which includes
    rows with no {by}. Shares are empty if a group is negative.
  average: ", its mean"
  halves: >-
    Also the shares up to and after the midpoint between the first and last day of {date}, and their
    difference in percentage points.
  groups_averaged: >-
    For each value of {by}, {formula} and the rows. Steady repeats it for groups of at least {small} rows.
  unlabelled: The number of rows with no {by}.
  leaders: >-
    The 10 values of {by} that rank first by {formula} (to six decimals; ties in order of name), with their
    percentage share of the whole, which includes rows with no {by}. Shares are empty if one is negative.
  parts: >-
    For all values of {by}, and for the fifth of them (rounded up) that rank first by {formula}, how many they
    are and their percentage share of the whole, which includes rows with no {by}. Shares are empty if one is
    negative.
  quartiles: >-
    Minimum, median, maximum and mean of {m}. q1 and q3 are the smallest values that at least 25% and 75% of
    the rows don't exceed.
  extremes: >-
    How many values {m} has, how many are negative, and how many are extreme: more than three times q3 - q1
    below q1 or above q3 (none if q1 equals q3).
  bands: >-
    Rows in each band of {m}, from its start up to but excluding the next, without the extreme values of
    {counts}. Bands start at multiples of the smallest width of 1, 2 or 5 times a power of ten that is at least
    the range divided by 24{least} (1 if there is no range).
  whole_bands: " and at least 1"
  correlations: >-
    Pearson correlation of {m} with each of these columns, to six decimals, and its absolute value: {columns}.
    It takes the rows in which both are finite, and is empty for fewer than {small} rows or a constant.
  leading: >-
    Of the columns {columns}, the one with the group of at least {small} rows whose mean of {m} lies the most
    standard errors from the overall mean. Ties go to the column listed first.
  leading_groups: >-
    For each value of {leading}, the mean of {m} (as a percentage if it is yes or no) and the rows. For groups
    of at least {small} rows, steady repeats the mean, and distance is how far it lies from the overall mean,
    divided by the overall sample standard deviation, times the root of the rows, to four decimals.
