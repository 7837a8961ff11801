  classification: {sensitivity: restricted, category: health}
  # compliance: {regulations: [HIPAA]}
  accessControl:
    # allowedRoles: [clinician, researcher] # keeps all other roles out, even from hashed values
    masking:
      type: hash
      exemptRoles: [clinician, privacy_admin] # who sees the raw value
      # There are few diagnoses, so their unsalted hashes can be guessed. Prefer a keyed function of your own.
      satisfiedBy: [$functions]
      allowIn: [count]
      rewrite: # what govlint fix writes
        $dialect: $rewrite
  usage:
    prohibitedUses: [marketing, commercial, sharing.third_party]
  aiGovernance: {allowTraining: false}
