"""Every call's roles and REST route. A call that is not listed is refused to everyone."""

from inkloop.core.roles import Role
from inkloop.rpc.calls import accounts, documents, pages
from inkloop.rpc.calls.call import ANYONE, Call

CALLS = accounts.CALLS | documents.CALLS | pages.CALLS | {"ServerReflectionInfo": Call(set(Role))}

ALLOWED = {name: call.roles for name, call in CALLS.items() if call.roles}
WITHOUT_TOKEN = {name for name, call in CALLS.items() if call.roles is ANYONE}
ROUTES = {name: (call.verb, call.path) for name, call in CALLS.items() if call.verb}
