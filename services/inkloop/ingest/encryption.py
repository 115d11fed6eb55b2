"""Files' passwords wait in the database until the file is split. Encrypted, they are of no use in its dumps."""

import base64
import hmac

from cryptography.fernet import Fernet, InvalidToken

from inkloop.core.errors import BadInput


class Encryption:
    def __init__(self, secret: str) -> None:
        self.fernet = Fernet(base64.urlsafe_b64encode(hmac.digest(secret.encode(), b"file passwords", "sha256")))

    def encrypt(self, password: str) -> str:
        return password and self.fernet.encrypt(password.encode()).decode()

    def decrypt(self, encrypted: str) -> str:
        try:
            return encrypted and self.fernet.decrypt(encrypted).decode()
        except InvalidToken:
            raise BadInput("its password was given to another server. Add the file again.") from None
