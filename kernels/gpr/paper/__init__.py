"""The three methods of Ermakov et al., "Mining Sea Turtle Nests". Section numbers in this package are the paper's."""
