audit:
  ignore: [PERM-001]
