"""The fields of a value of KMS v2 that follow its ciphertext.

https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/storage/value/encrypt/envelope/kmsv2/v2/api.proto
"""

KEY_ID, WRAPPED_SEED, ANNOTATIONS, SEED_TYPE = 2, 3, 4, 5
