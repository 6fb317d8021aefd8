"""The whole study of Holzinger and Swineford's nine mental tests."""

import efakit as ek

print(ek.analyze(ek.datasets.holzinger_swineford()))
