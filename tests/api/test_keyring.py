import pytest

from seatwise.api.keyring import GUESSES_S, MAX_GUESSES, SIGNED_IN_S, Guesses, Keyring
from seatwise.domain.errors import SeatwiseError
from seatwise.storage.tokens import add_operator, load_tokens, remove_operator


def test_guessing_makes_only_that_address_wait_and_only_for_a_while():
    guesses = Guesses()
    for guess in range(MAX_GUESSES):
        assert not guesses.wait_s("a", 0)
        guesses.add("a", str(guess), 0)
    assert (guesses.wait_s("a", 1), guesses.wait_s("b", 1)) == (GUESSES_S - 1, 0)
    assert not guesses.wait_s("a", GUESSES_S)


def test_a_client_that_repeats_a_stale_token_locks_nobody_out():
    guesses = Guesses()
    for _ in range(100):
        guesses.add("a", "stale", 0)
    assert not guesses.wait_s("a", 0)


def test_a_cookie_names_its_operator_until_it_ends_and_cannot_be_prolonged(tmp_path):
    add_operator(tmp_path, "Zoë")
    keyring = Keyring(load_tokens(tmp_path), tmp_path, 8800)
    cookie = keyring.cookie("Zoë", 0)
    assert keyring.signed_in(cookie, 1).operator == "Zoë"
    assert keyring.signed_in(cookie, SIGNED_IN_S) is None
    assert keyring.signed_in("9" + cookie, 1) is None


@pytest.mark.parametrize("name", ["ZOË ", "read-only", "Operator token", "", "a\nb"])
def test_an_operator_needs_a_name_of_their_own(tmp_path, name):
    add_operator(tmp_path, "Zoë")
    with pytest.raises(SeatwiseError):
        add_operator(tmp_path, name)


def test_only_the_first_operator_is_a_technician_also_of_a_folder_without_roles(tmp_path):
    (tmp_path / "operators.token").write_text('{"First": "a", "Second": "b"}')
    assert load_tokens(tmp_path).roles == {"First": "technician", "Second": "operator"}
    for name in ("First", "Second"):
        remove_operator(tmp_path, name)
        assert "technician" not in load_tokens(tmp_path).roles.values()
    add_operator(tmp_path, "Third")
    assert load_tokens(tmp_path).roles == {"Third": "operator"}
