"""The short way of decoding one of etcd's values gives what the message says, and so does the general one."""

import base64
import json
import random

from plugins.module_utils._grpc import protobuf
from plugins.module_utils._grpc.etcd_grpc import _value
from plugins.module_utils._portable.etcd import _parse_page
from plugins.module_utils._portable.etcd_pages import HEAD_BYTES


def test_any_key_revision_size_and_lease():
    chooser = random.Random(0)
    for _case in range(500):
        key, value = (chooser.randbytes(chooser.choice(sizes)) for sizes in ((1, 127, 128, 300), (0, 1, 128, 2000)))
        first, last, version, lease = (chooser.choice((1, 42, 127, 128, 2**40)) for _number in range(4))
        fields = {1: key, 2: first, 3: last, 4: version, 5: value, 6: chooser.choice((0, lease))}
        message = protobuf.encode({number: field for number, field in fields.items() if field})
        assert _value(message) == (key, value[:HEAD_BYTES], len(value), last)


def test_a_value_under_kms_is_kept_whole_by_every_client():
    value = b"k8s:enc:kms:v2:a:" + bytes(range(256)) * 10
    for lease in ({}, {6: 1}):
        assert _value(protobuf.encode({1: b"k", 2: 1, 3: 1, 4: 1, 5: value, **lease})).head == value
    pair = {"key": "aw==", "mod_revision": "1", "value": base64.b64encode(value).decode()}
    assert _parse_page([json.dumps({"header": {"revision": "1"}, "kvs": [pair]}).encode()]).values[0].head == value
