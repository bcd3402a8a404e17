import traceback
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from database_servers import PASSWORD, USER
from nbagents.errors import InputError
from nbagents.sources.databases.database_address import DatabaseAddress
from nbagents.team.variable_privacy import VariableMasker


@given(st.text("abc@:/?#%& é", min_size=1))
def test_an_encoded_password_is_passed_on_and_never_shown(password):
    encoded = quote(password, safe="")
    for text in (f"postgres://me:{encoded}@db:5/shop?a=b", f"postgres://me@db:5/shop?password={encoded}&a=b"):
        address = DatabaseAddress.parse(text)
        assert (address.shown, address.secrets) == ("postgresql://me@db:5/shop?a=b", (password,))
        assert DatabaseAddress.parse(f"postgres://{address.whole}") == address


@pytest.mark.parametrize("password", ["p@ss", "a/b", "a:b?c", "x#y z"])
def test_a_password_may_be_typed_as_it_is(password):
    address = DatabaseAddress.parse(f"mysql://me:{password}@db/shop")
    assert (address.shown, address.secrets) == ("mysql://me@db/shop", (password,))


@pytest.mark.parametrize(
    "text",
    [
        "postgresql:/me:hunter22@db/shop",
        "postgresql://me:hunter22/shop",
        "jdbc:postgresql://db/shop?password=hunter22",
        "postgersql://me:hunter22@db/shop",
        "me:hunter22@db/shop",
        "host=db user=me password=hunter22",
        "password=hunter22 host=db",
        "snowflake://me:hunter22@account/shop",
        "sqlite:///missing.db?password=hunter22",
    ],
)
def test_a_slip_in_an_address_is_not_repeated(take, text):
    with pytest.raises(InputError) as refusal:
        take(text)
    assert "hunter22" not in str(refusal.value)


@pytest.mark.parametrize("kind", ["postgresql", "mariadb"])
def test_where_a_password_comes_from(request, new_database, take, tmp_path, monkeypatch, kind):
    db, server = new_database(kind), request.getfixturevalue(f"{kind}_server")
    db.run("CREATE TABLE t AS SELECT 1 AS n")
    name = db.data.rpartition("/")[2]
    bare = server.address(name, password=None)
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(InputError, match=r"^Can't connect to .*comes from the address, or from .*$") as wrong:
        take(server.address(name, password="hunter" + "22"))
    assert "hunter22" not in "".join(traceback.format_exception(wrong.value))
    assert take(f"{bare}?password={quote(PASSWORD, safe='')}").tables["t"].origin.address == bare
    with monkeypatch.context() as patch:
        patch.setenv("PGPASSWORD" if kind == "postgresql" else "MYSQL_PWD", PASSWORD)
        assert take(bare).values() == {"n": [1]}
    Path(".my.cnf").write_text(f"[client]\npassword={PASSWORD}\n")
    Path(".pgpass").write_text(f"*:*:*:{USER}:" + PASSWORD.replace(":", r"\:"))
    Path(".pgpass").chmod(0o600)
    assert take(bare).values() == {"n": [1]}


@pytest.mark.parametrize("address", ["me:hunter22@db/shop", "me:hun7@db/shop", "db/shop?password=hun7"])
def test_help_with_a_cell_hides_the_password_in_it(address):
    privacy, cell = VariableMasker({}, (), is_on=True), f"%deepinsight --data postgresql://{address} Why?"
    assert "hun" not in privacy.mask(cell)
    assert privacy.unmask(privacy.mask(cell)) == cell
