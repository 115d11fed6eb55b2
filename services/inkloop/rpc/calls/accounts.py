"""The calls about people and their tokens."""

from inkloop.core.roles import Role
from inkloop.rpc.calls.call import (
    ADMIN,
    ANYONE,
    OPERATOR,
    OWNERS,
    VIEWERS,
    Call,
)

CALLS = {
    "GetCaller": Call(set(Role), "GET", "/me"),
    "SignIn": Call(ANYONE, "POST", "/session"),
    "CreateSignInLink": Call(ADMIN, "POST", "/sign-in-links"),
    "SignOut": Call(VIEWERS, "DELETE", "/session"),
    "SwitchWorkspace": Call(VIEWERS, "POST", "/session/workspace"),
    "ChangePassword": Call(VIEWERS, "POST", "/me/password"),
    "CreateWorkspace": Call(ADMIN | OPERATOR, "POST", "/workspaces"),
    "FindWorkspace": Call(VIEWERS, "GET", "/workspaces/find"),
    "CreateInvitation": Call(OWNERS, "POST", "/invitations"),
    "ListInvitations": Call(OWNERS, "GET", "/invitations"),
    "WithdrawInvitation": Call(OWNERS, "POST", "/invitations/withdraw"),
    "AcceptInvitation": Call(ANYONE, "POST", "/invitations/accept"),
    "ListMembers": Call(OWNERS, "GET", "/members"),
    "SetRole": Call(OWNERS, "POST", "/members/role"),
    "RemoveMember": Call(OWNERS, "POST", "/members/remove"),
    "CreateToken": Call(VIEWERS, "POST", "/tokens"),
    "ListTokens": Call(VIEWERS, "GET", "/tokens"),
    "RevokeTokens": Call(VIEWERS, "POST", "/tokens/revoke"),
    "ReinstateTokens": Call(OWNERS, "POST", "/tokens/reinstate"),
}
