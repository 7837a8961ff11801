  accessControl:
    masking:
      type: hash
      exemptRoles: [privacy_admin] # who sees the raw value
      satisfiedBy: [$functions] # functions or dbt macros that count as the mask
      allowIn: [join, count] # uses of the raw value that are accepted; also filter, group, order
      rewrite: # what govlint fix writes; an unsalted hash of a date or a phone number can be guessed
        $dialect: $rewrite
