"""Text that isn't UTF-8."""

import pytest

PLACES = [
    ("cp1254", "Kadıköy Muğla Eskişehir İzmit"),
    ("cp1250", "Plzeň Břeclav Děčín Třebíč"),
    ("cp1250", "Łódź Gdańsk Częstochowa Białystok"),
    ("cp1251", "Москва Казань Самара Пермь"),
    ("cp1253", "Αθήνα Πάτρα Λάρισα Βόλος"),
    ("cp1252", "Köln Düsseldorf Gießen Lübeck"),
    ("cp1252", "Besançon Orléans Sète Nîmes"),
    ("cp1252", "Logroño Málaga Cádiz León"),
    ("cp949", "서울특별시 부산광역시 경기도 강원도"),
    ("cp932", "東京都 大阪府 北海道 さいたま市"),
    ("gb18030", "北京市 上海市 广东省 四川省"),
    ("big5", "臺北市 高雄市 新竹縣 花蓮縣"),
]


def table(places):
    return "place;status;n\n" + "".join(
        f"{place};Sent to the customer;{n}\n" for n, place in enumerate(places)
    )


@pytest.mark.parametrize(("encoding", "places"), PLACES)
@pytest.mark.parametrize("rows", [1, 400])
def test_text_is_right_or_a_choice_makes_it_so(read, encoding, places, rows):
    places = (places.split() * 100)[:rows]
    content = table(places).encode(encoding)
    result = read(content)
    if not result.questions:
        assert result.values["place"] == places
        assert f"“{places[0]}”" in result.said
        return
    settled = [read(content, choice) for choice in result.questions[0].choices]
    assert not any(each.questions for each in settled)
    assert places in [each.values["place"] for each in settled]


def test_a_pound_sign_is_read(read):
    result = read("item,price\nTea,£12.50\nCake,£3.00\n".encode("cp1252"))
    assert (result.values["price"], result.column("price").unit) == ([12.5, 3], "GBP")


def test_a_question_shows_each_reading(read):
    text = table(["José", "Müller", "François", "Søren"])
    [question] = read(text.encode("cp1252")).questions
    assert "“Søren”. It could also be “Sřren” (cp1250)" in question.text
    [of_people] = read(text.replace("place", "surname").encode("cp1252")).questions
    assert "“ø”. It could also be “ř” (cp1250)" in of_people.text


@pytest.mark.parametrize("places", [["Bonn"], ["£"], [text for _, text in PLACES]])
def test_utf8_never_asks(read, places):
    result = read(table(places))
    assert (result.values["place"], result.questions) == (places, [])


@pytest.mark.parametrize("cell", ["£", "€", "–", "in °C", "µg", "a\xa0b"])
def test_a_lone_sign_is_read(read, cell):
    result = read(table([cell]).encode("cp1252"))
    assert (result.values["place"], "cp1252" in result.said) == ([cell], True)


def test_a_faint_guess_is_asked_about(read):
    places = ["ナミビア", "マサイ語", "キナライア語"]
    result = read(table(places).encode("cp932"))
    assert result.values["place"] == places or result.questions
