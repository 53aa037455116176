"""ContractBench as an Inspect AI eval."""
