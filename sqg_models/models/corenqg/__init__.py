"""CoreNQG (Du and Cardie 2018), and its insertion of antecedents."""
