import random
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives import padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from hypothesis import example, given
from hypothesis import strategies as st
from nacl.secret import SecretBox

from plugins.module_utils._portable.etcd_scan import HEAD_BYTES
from plugins.plugin_utils._kube.encryption.config import KEY_SIZES, NO_KNOWN_KEY
from plugins.plugin_utils._kube.encryption.keyring import Keyring, key_streams
from tests.lab.collection import CHECKOUT
from tests.lab.encryption import KEY_A, KEY_B, KEY_C

PROTOBUF = b"k8s\0\n\x0c\n\x02v1\x12\x06Secret\x12\x40" + bytes(64)
JSON = b'{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"one"}}'
CBOR = b"\xd9\xd9\xf7\xa3\x44kind\x46Widget" + bytes(64)


def head(provider, key, plaintext, chance):
    """The start of a value as the API server stores it, after its prefix."""
    if provider == "secretbox":
        stored = bytes(SecretBox(key).encrypt(plaintext, chance.randbytes(24)))
    elif provider == "aesgcm":
        nonce = chance.randbytes(12)
        stored = nonce + AESGCM(key).encrypt(nonce, plaintext, b"/registry/secrets/default/one")
    else:
        vector, padder = chance.randbytes(16), padding.PKCS7(128).padder()
        padded = padder.update(plaintext) + padder.finalize()
        stored = vector + Cipher(algorithms.AES(key), modes.CBC(vector)).encryptor().update(padded)
    return stored[:HEAD_BYTES]


@given(st.binary(min_size=32, max_size=32), st.lists(st.binary(min_size=24, max_size=24), max_size=9))
@example(b"\xff" * 32, [b"\xff" * 24, bytes(24), b"\xff" * 24])
def test_key_streams_are_those_of_libsodium(key, nonces):
    assert key_streams(key, nonces) == [SecretBox(key).encrypt(bytes(32), nonce).ciphertext[16:] for nonce in nonces]


@pytest.mark.parametrize(("provider", "size"), [(name, size) for name, sizes in KEY_SIZES.items() for size in sizes])
def test_each_value_is_matched_with_its_own_key(provider, size):
    chance, keyring = random.Random(1), Keyring()
    keyring.add(b"of no cipher's size")
    first, second = KEY_A[:size], KEY_B[:size]
    openers = {first: keyring.add(first), KEY_C[:size]: NO_KNOWN_KEY, second: keyring.add(second)}
    values = [(key, plaintext) for plaintext in (PROTOBUF, JSON, CBOR) for key in openers]
    heads = [head(provider, key, plaintext, chance) for key, plaintext in values]
    assert keyring.find_openers(provider, heads) == [openers[key] for key, _plaintext in values]


@pytest.mark.parametrize("provider", KEY_SIZES)
def test_a_value_that_is_cut_short_does_not_disturb_the_others(provider):
    keyring, whole = Keyring(), head(provider, KEY_A, PROTOBUF, random.Random(2))
    fingerprint = keyring.add(KEY_A)
    assert keyring.find_openers(provider, [b"", whole[:20], whole]) == [NO_KNOWN_KEY, NO_KNOWN_KEY, fingerprint]
    assert keyring.find_openers(provider, []) == []
    assert keyring.find_openers("kms", [whole]) == [NO_KNOWN_KEY]


@pytest.mark.parametrize("provider", KEY_SIZES)
def test_a_wrong_key_opens_none_of_100_000_values(provider):
    chance, keyring = random.Random(3), Keyring()
    heads = [head(provider, KEY_A, JSON if number % 2 else PROTOBUF, chance) for number in range(100_000)]
    keyring.add(KEY_B)
    assert set(keyring.find_openers(provider, heads)) == {NO_KNOWN_KEY}
    right = keyring.add(KEY_A)
    assert set(keyring.find_openers(provider, heads[:1000])) == {right}


def test_without_cryptography_the_plugins_load_and_its_use_is_refused():
    script = (
        "import sys; sys.modules['cryptography'] = None\n"
        "from plugins.plugin_utils._kube.x509 import chains\n"
        "chains.x509.Certificate"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=CHECKOUT, capture_output=True, text=True)
    assert "Refusal: The controller lacks the Python package cryptography" in done.stderr
