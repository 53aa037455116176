paths:
  .github/workflows/skill-eval.yml:
    ignore:
      # GitHub's job context has these two; actionlint 1.7.12 does not know them.
      - 'property "workflow_(repository|sha)" is not defined in object type'
