"""The account service, put together."""

from functools import partial

from inkloop.accounts.identity import Accounts
from inkloop.accounts.passwords import Passwords
from inkloop.accounts.service import AccountService
from inkloop.config import Config
from inkloop.rpc.server import Services
from inkloop.store.store import Store
from inkloop.v1.accounts_pb2_grpc import add_AccountServiceServicer_to_server


def services(store: Store, config: Config) -> Services:
    service = AccountService(
        Accounts(store.database, config), Passwords(store.database, config.secret("service_token"))
    )
    return {"inkloop.v1.AccountService": partial(add_AccountServiceServicer_to_server, service)}
