  # These rules take part when a context, a flag or an agent describes a transfer.
  transferGovernance:
    defaultEffect: deny
    rules: # the first that matches decides; a jurisdiction is any name that your callers use
      - effect: allow
        destinationJurisdictions: [EU, EEA]
      - effect: conditional
        destinationJurisdictions: [UK, CH, US]
        requiresApproval: true
        requiredRole: privacy_admin
