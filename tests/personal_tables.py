"""Made-up tables with personal values of each class, under varied headers and in varied languages."""

import random
import string
from dataclasses import dataclass
from datetime import date, timedelta

import pandas as pd
from faker import Faker
from stdnum import luhn

LOCALES = {
    "en": "en_US",
    "de": "de_DE",
    "fr": "fr_FR",
    "es": "es_ES",
    "pt": "pt_BR",
    "ko": "ko_KR",
    "ja": "ja_JP",
    "zh": "zh_CN",
}
# For each sort of value: its class, and its headers in the order of LOCALES.
HEADERS = {
    "name": (
        "person",
        [
            "assigned to|employee|customer name|full name",
            "Mitarbeiter|Kundenname",
            "nom|nom du client",
            "nombre completo|empleado",
            "nome|funcionário",
            "고객명|담당자",
            "氏名|担当者",
            "姓名|客户姓名",
        ],
    ),
    "surname": (
        "person",
        ["last name|surname", "Nachname", "nom de famille", "apellido", "sobrenome", "성", "姓", "姓"],
    ),
    "login": (
        "person",
        [
            "user name|login",
            "Benutzername",
            "utilisateur",
            "usuario",
            "usuário",
            "사용자명",
            "ユーザー名",
            "用户名",
        ],
    ),
    "street": (
        "address",
        [
            "address line 1|billing address",
            "Straße|Lieferadresse",
            "adresse",
            "dirección",
            "endereço",
            "주소",
            "住所",
            "地址",
        ],
    ),
    "ip": (
        "address",
        ["ip|client ip", "IP-Adresse", "adresse ip", "ip", "ip", "IP 주소", "IPアドレス", "IP地址"],
    ),
    "born": (
        "birth_date",
        [
            "date of birth|dob",
            "Geburtsdatum",
            "date de naissance",
            "fecha de nacimiento",
            "data de nascimento",
            "생년월일",
            "生年月日",
            "出生日期",
        ],
    ),
    "email": (
        "contact",
        ["email|e mail", "E-Mail", "courriel", "correo", "e-mail", "이메일", "メール", "邮箱"],
    ),
    "phone": (
        "contact",
        ["phone|mobile no", "Telefon", "téléphone", "teléfono", "celular", "전화번호", "電話番号", "手机号"],
    ),
    "iban": (
        "account",
        [
            "iban|bank account",
            "Kontonummer",
            "compte bancaire",
            "cuenta bancaria",
            "conta bancária",
            "계좌번호",
            "口座番号",
            "银行账号",
        ],
    ),
    "card": (
        "account",
        [
            "card number",
            "Kreditkarte",
            "carte bancaire",
            "tarjeta",
            "cartão",
            "카드번호",
            "カード番号",
            "银行卡号",
        ],
    ),
    "national": (
        "national_id",
        [
            "ssn|tax id",
            "Steuer-ID",
            "numéro de sécurité sociale",
            "DNI",
            "CPF",
            "주민등록번호",
            "マイナンバー",
            "身份证号",
        ],
    ),
    "password": (
        "secret",
        [
            "password|api key",
            "Passwort",
            "mot de passe",
            "contraseña",
            "senha",
            "비밀번호",
            "パスワード",
            "密码",
        ],
    ),
    "pin": ("secret", ["pin|card pin", "PIN", "code pin", "PIN", "PIN", "PIN 번호", "暗証番号", "PIN"]),
    "note": (
        "free_text",
        ["notes|comment", "Bemerkung", "commentaire", "comentario", "observações", "비고", "備考", "备注"],
    ),
}
KNOWN_BY_VALUE = ("name", "ip", "email", "iban", "card")
"""These may also come under a header that says nothing."""
DEPARTMENTS = ["Logistics", "Finance", "Marketing", "Research"]
CITIES = ["Lisbon", "Osaka", "Toronto", "Hamburg", "Seoul"]
PRODUCTS = ["Desk lamp", "Office chair", "Notebook", "Monitor arm", "Water bottle", "Keyboard"]


@dataclass(frozen=True)
class PersonalTable:
    frame: pd.DataFrame
    classes: dict[str, str]
    """Of each personal column. The others are department, city, product and salary."""
    sorts: dict[str, str]
    """The header of each key of HEADERS."""

    def values(self, *sorts):
        """As text, those of these sorts or of all."""
        names = [self.sorts[sort] for sort in sorts] or self.classes
        return {str(value) for name in names for value in self.frame[name]}

    def found_in(self, text, shortest=5):
        """The values that a text holds. Shorter ones may stand in any text by chance."""
        return sorted(v for v in self.values() if len(v.encode()) >= shortest and v in text)


def personal_table(seed, rows=40, language=None):
    """A row for each person, with a column of every sort. Seeds take the languages in turn."""
    language = language or list(LOCALES)[seed % len(LOCALES)]
    chance, fake, latin = random.Random(seed), Faker(LOCALES[language]), Faker("de_DE")
    fake.seed_instance(seed)
    latin.seed_instance(seed)

    def digits(count):
        return "".join(chance.choices(string.digits, k=count))

    def card():
        return (start := "4" + digits(14)) + luhn.calc_check_digit(start)

    makers = {
        "name": fake.name,
        "surname": fake.last_name,
        "login": lambda: latin.user_name() + digits(2),
        "street": lambda: fake.street_address().replace("\n", " "),
        "ip": fake.ipv4_public,
        "born": lambda: date(1955, 1, 1) + timedelta(chance.randrange(16_000)),
        "email": latin.email,
        "phone": fake.phone_number,
        "iban": latin.iban,
        "card": card,
        "national": (lambda: "7" + digits(11))
        if language in ("ja", "de")
        else getattr(fake, "nif", fake.ssn),
        "password": lambda: fake.password(12, special_chars=False),
        "pin": lambda: chance.randrange(1000, 10_000),
        "note": lambda: f"{fake.name()} rang about the late delivery and wants a refund to {latin.iban()}",
    }
    columns, classes, sorts = {}, {}, {}
    for place, (sort, (kind, headers)) in enumerate(HEADERS.items()):
        header = chance.choice(headers[list(LOCALES).index(language)].split("|"))
        is_unnamed = sort in KNOWN_BY_VALUE and chance.random() < 0.35
        header = f"col_{place}" if is_unnamed else _styled(header, chance)
        columns[header], classes[header], sorts[sort] = [makers[sort]() for _ in range(rows)], kind, header
    for name, labels in {"department": DEPARTMENTS, "city": CITIES, "product": PRODUCTS}.items():
        columns[name] = chance.choices(labels, k=rows)
    columns["salary"] = [
        chance.randrange(30_000, 60_000) + 25_000 * (department == "Research")
        for department in columns["department"]
    ]
    return PersonalTable(pd.DataFrame(columns), classes, sorts)


def _styled(header, chance):
    words = header.split()
    camel = words[0] + "".join(word.capitalize() for word in words[1:])
    return chance.choice([header, header.title(), "_".join(words), "_".join(words).upper(), camel])
