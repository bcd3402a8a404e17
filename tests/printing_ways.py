"""Ways in which a script may print a table of personal_tables.py, and what would give a value away."""

import re

from nbagents.sources.masking.token_book import TOKEN

# Over `df`, with each sort's name standing for its header.
WAYS_TO_PRINT = [
    "df.head()",
    "df.to_string()",
    "df.to_dict('records')",
    "df.to_json()",
    "df.to_json(orient='records', date_format='iso', force_ascii=False)",
    "df.to_csv()",
    "df.to_csv().encode()",
    "df.to_csv().upper()",
    "df.to_csv().lower()",
    "df.to_html()",
    "df.head(3).T",
    "df.iloc[0]",
    "df.values",
    "df.describe(include='object').to_string()",
    "repr(df.to_string())",
    "json.dumps(df.astype(str).values.tolist())",
    "list(df.itertuples())",
    "df[name].value_counts()",
    "df[name].str.split().tolist()",
    "[', '.join(reversed(value.split())) for value in df[name]]",
    "df[email].str.split('@').str[0].tolist()",
    "df[[note, street]]",
    "[' '.join(value[at : at + 4] for at in range(0, len(value), 4)) for value in df[iban]]",
    "df[pin].astype(float)",
    "pd.to_numeric(df[card]).astype(float)",
    "pd.to_datetime(df[born]).dt.strftime('%d %B %Y').tolist()",
    "pd.to_datetime(df[born]).dt.strftime('%m/%d/%Y').tolist()",
    "pd.to_datetime(df[born]).tolist()",
    "[f'{number} 2025-03-01' for number in df[phone]]",
    "[f'{value}님은' for value in df[name]]",
]


def traces_of(planted, text):
    """The values, and the telling words of names, that a text holds in any case or with any escapes."""
    text = re.sub(r"\\+u([0-9a-f]{4})", lambda match: chr(int(match[1], 16)), TOKEN.sub("|", text)).casefold()
    words = {word for name in planted.values("name") for word in re.findall(r"[^\W\d]{4,}", name)}
    days = planted.frame[planted.sorts["born"]]
    dates = {day.strftime(form) for day in days for form in ("%d %B %Y", "%m/%d/%Y")}
    wanted = {value.casefold() for value in {*planted.values(), *words, *dates} if len(value.encode()) > 3}
    return sorted(
        value
        for value in wanted
        if value in text and re.search(rf"(?<![0-9a-zà-ÿ])(?<!\d\.){re.escape(value)}(?![0-9a-zà-ÿ])", text)
    )
