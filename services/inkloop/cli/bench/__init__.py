"""`inkloop bench`: tries presets on pages whose true text is known, through the same calls as a verifier."""
