"""The other units in which scanners and surveyors measure."""

INCH_MM = 25.4
FOOT_M = 0.3048
