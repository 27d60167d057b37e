# German credit, described as you would describe your own table.
format: 1
table: german.csv
label: risk
favorable: 1
protected: sex
privileged: male
