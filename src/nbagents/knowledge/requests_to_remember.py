"""Finding what the user asked us to remember, in their own words and nobody else's."""

import re
from collections.abc import Iterator

# "Remember to add a chart" is about this report, so the bare verb is not enough.
_OPENING = re.compile(
    r"""(?:(?:and|but|also|please|oh|bitte|und|por\ favor|y|et|e|per\ favore),?\ ){0,3}
    (?:
        (?:always\ )?(?:remember|keep\ in\ mind|don['’]t\ forget)
            (?:,?\ (?:for\ (?:the\ )?future(?:\ reports|\ runs)?|for\ next\ time|from\ now\ on))?
            (?:,?\ that\ |\ this\ ?:|\ ?[:,]|\ (?=(?:our|we|my|i)\b))
      | (?:merke?\ dir|merken\ sie\ sich|denke?\ daran)(?:\ bitte)?\ ?[:,](?:\ dass\ )?
      | (?:recuerd[ae]|ten\ en\ cuenta|lembre(?:-se)?|lembra)(?:\ (?:de\ )?que\ |:)
      | (?:retiens|retenez|souviens-toi|souvenez-vous|rappelle-toi|rappelez-vous)(?:\ que\ |\ qu['’]|\ ?:)
      | ricorda(?:ti)?(?:\ che\ |:)
      | onthoud(?:\ dat\ |:)
      | запомни(?:те)?(?:,\ что\ |:)
      | [请請]?[记記]住[:：,，]?
      | (?:기억해\ ?(?:줘|둬|주세요)?|覚えて(?:おいて)?(?:ください)?)[:：,、]
    )\s*(?P<fact>.+)""",
    re.IGNORECASE | re.VERBOSE,
)
# Korean and Japanese put the verb last. The sentence is kept whole, as a part of it would not parse.
_CLOSING = re.compile(
    r".{4}(?:기억해 ?(?:줘요?|둬요?|두세요|주세요|주십시오)?|기억하세요"
    r"|(?:覚えて|記憶して)(?:おいて)?(?:ください|ね)?)[.!。！]?$"
)
# A question, a request for work or a courtesy is no part of the fact before it. "Leave them out" is.
_MOVES_ON = re.compile(
    r"""[?？]$
    | ^(?:(?:and|also|now|then|next|so|ok|please|just|bitte|und|jetzt|ahora|agora|puis|ora|nu),?\ )*
      (?:
          what|which|who|why|how|(?:can|could|would)\ you|let['’]?s|i(?:\ want|\ need|\ would|['’]d)
        | show|tell|give|find|list(?!\ price)|plot|chart|draw|compare|analy[sz]e|explain|summari[sz]e|describe
        | calculate|compute|forecast|predict|rank|break\ down|look|check|clean|make|create|build|prepare|write
        | add|update|redo|revise|(?:drop|remove|skip)\ step|report\ on|go\ (?:on|ahead)|continue|thanks?
        | zeige?n?|analysieren?|vergleichen?|erstellen?|berechnen?|schreibe?n?|danke
        | muestra|muéstrame|analiza|compara|calcula|haz|escribe|gracias|mostr[ae]|analise|faça|obrigad[oa]
        | montrez?|analysez?|comparez|calculez?|fais|faites|merci|analizza|confronta|grazie
        | toon|analyseer|vergelijk|maak|bedankt|покажи(?:те)?|проанализируй(?:те)?|сравни(?:те)?|спасибо
      )\b
    | ^(?:然后|现在|再)?(?:[请請帮]|分析|比[较較]|[显顯]示|列出|[计計]算|[画畫写寫]|[谢謝])
    | (?:줘요?|세요|주십시오|감사합니다|て|ください|ありがとう)[.!。！]?$""",
    re.IGNORECASE | re.VERBOSE,
)
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\n(?= *[-*] )")
_CLAUSE_START = re.compile(r"^[-* ]*|; |, (?=and |but |und )| and (?=remember that (?:our|we|my|I) )")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?= )|(?<=[。！？])")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|incl|excl|approx|mrs?|ms|dr|st|bzw|inkl|exkl|ca|z|z\. ?b)"
    r"|\b(?:am|ab|dem|zum) \d\d?)\.$",
    re.IGNORECASE,
)
# Pasted material is not the user speaking.
_PASTED = re.compile(r"^ *```.*?(?:^ *```|\Z)|^ *>[^\n]*", re.DOTALL | re.MULTILINE)
_QUOTE_MARKS = re.compile('["“”„«»「」]')


def remembered_from(user_words: str, quoted: str | None = None) -> list[str]:
    """What follows "remember that" and the like, and a model's pick if the user wrote exactly that."""
    own = _PASTED.sub("", user_words)
    facts = [fact for _, fact in _passages(own) if fact]
    pick = " ".join((quoted or "").split())
    # Whole words only: "profitable" is not a quotation from "unprofitable".
    verbatim = rf"(?<![A-Za-z0-9]){re.escape(pick)}(?![A-Za-z0-9])"
    if pick and re.search(verbatim, " ".join(own.split())):
        pick = _fact(pick) or pick
        if not any(pick in fact or fact.rstrip(".。") in pick for fact in facts):
            facts.append(pick)
    return list(dict.fromkeys(facts))


def asks_nothing_else(user_words: str) -> bool:
    """Whether all of it is only something to remember."""
    passages = list(_passages(user_words))
    is_own = bool(passages) and not _PASTED.search(user_words)
    return is_own and all(_OPENING.match(passage) and fact for passage, fact in passages)


def _passages(text: str) -> Iterator[tuple[str, str | None]]:
    """Each stretch of the text, with the fact in it. A fact takes in the statements that belong to it."""
    for paragraph in _PARAGRAPH_BREAK.split(text):
        # Each sentence that isn't a plain statement, with the statements that follow it.
        groups: list[tuple[str, str | None, list[str]]] = [("", None, [])]
        for spaced in _sentences(paragraph):
            fact = _fact(sentence := spaced.strip())
            if not (fact or _MOVES_ON.search(sentence)):
                groups[-1][2].append(spaced)
            elif fact == sentence and not groups[-1][1]:
                # Where the verb comes last, the statements lead up to it.
                whole = "".join([*groups[-1][2], spaced]).strip()
                groups[-1][2].clear()
                groups.append((whole, whole, []))
            else:
                groups.append((sentence, fact, []))
        for opening, fact, statements in groups:
            if passage := opening + (rest := "".join(statements)):
                yield passage, fact and fact + rest


def _fact(sentence: str) -> str | None:
    if sentence.endswith(("?", "？")):
        return None
    for clause in _CLAUSE_START.finditer(sentence):
        opening = _OPENING.match(sentence, clause.end())
        if opening and len(_QUOTE_MARKS.findall(sentence, 0, clause.end())) % 2 == 0:
            return opening["fact"] if re.search(r"\w", opening["fact"]) else None
    return sentence if _CLOSING.search(sentence) else None


def _sentences(text: str) -> list[str]:
    """Each with the space before it, if there is one."""
    sentences: list[str] = []
    # A line that starts in lowercase continues the one before.
    for line in re.split(r"\n(?![ \t]*(?!remember)[a-z])", text):
        is_open = in_quotes = False
        for piece in filter(None, _SENTENCE_BREAK.split(" ".join(["", *line.split()]))):
            if is_open:
                sentences[-1] += piece
            else:
                sentences.append(piece)
            in_quotes ^= len(_QUOTE_MARKS.findall(piece)) % 2 == 1
            is_open = in_quotes or bool(_ABBREVIATION.search(sentences[-1][-12:]))
    return sentences
