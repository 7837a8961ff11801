# The policy that govlint uses when a project has none. Run govlint init to write your own.
apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: govlint-default
  description: Personal data and secrets are hashed before they are shown.
spec:
  selector:
    taxonomyTypes:
      - pii
      - health
      - secret
      - sensitive
      - financial.credit_card
      - financial.bank_account
      - financial.salary
      - technical.ip_address
      - technical.device_id
  accessControl:
    masking:
      type: hash
      satisfiedBy: [sha256, md5, sha2, sha, sha1, sha224, sha384, sha512, sha2_hex, sha2_binary, sha1_hex,
        md5_hex, md5_binary, hash, hashbytes, digest, hmac, hmac_sha256, hmac_sha512, crypt, farm_fingerprint,
        xxhash64, fnv_hash, func_sha1, pg_catalog.md5, pg_catalog.sha256, pg_catalog.sha512]
      allowIn: [join, count]
