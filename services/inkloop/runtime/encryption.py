"""Secrets that wait in the database until they are used: passwords, authorization headers and signed URLs.

Encrypted, they are of no use in its dumps.
"""

import base64
import hmac

from cryptography.fernet import Fernet, InvalidToken

from inkloop.core.errors import BadInput

TOKEN_START = "gAAAAA"  # Fernet's version, and the leading zeros of its timestamp


class Encryption:
    def __init__(self, secret: str) -> None:
        self.fernet = Fernet(base64.urlsafe_b64encode(hmac.digest(secret.encode(), b"file passwords", "sha256")))

    def encrypt(self, secret: str) -> str:
        return secret and self.fernet.encrypt(secret.encode()).decode()

    def decrypt(self, encrypted: str, refusal: str) -> str:
        """`refusal` is what the user is told if another key encrypted it."""
        try:
            return encrypted and self.fernet.decrypt(encrypted).decode()
        except InvalidToken:
            raise BadInput(refusal) from None


def is_encrypted(url: str) -> bool:
    """Release 0.1.0 stored URLs, and the headers that go with them, in clear."""
    return url.startswith(TOKEN_START)
