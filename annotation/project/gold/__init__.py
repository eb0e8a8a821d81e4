"""Gold: passages whose right answers are known, and the practice rounds, tests and hidden checks that use them."""
