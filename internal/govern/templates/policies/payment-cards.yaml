  classification: {sensitivity: restricted, category: pci}
  compliance: {regulations: [PCI DSS]}
  accessControl:
    masking:
      type: hash
      exemptRoles: [payments_admin] # who sees the raw value
      # An unsalted hash of a card number can be guessed. Put your keyed hash or tokenizer here and in the rewrite.
      satisfiedBy: [$functions]
      allowIn: [count]
      rewrite: # what govlint fix writes
        $dialect: $rewrite
  usage:
    prohibitedUses: [marketing, sharing, commercial] # each stands for a family of purposes
  aiGovernance: {allowTraining: false, allowInference: false}
