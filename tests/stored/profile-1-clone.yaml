coldcell_profile: 1
name: 'profile-1-clone'
about: 'A clone, from 5 readouts of 1 chip.'

cells:
  noise: {value: 0.1069, source: 'fitted to the intra-device distance'}
  noise_spread: {value: 0, source: 'a clone''s cells have their blocks'' noise in them'}
  bias: {value: 0.0166, source: 'fitted to the Hamming weight'}
  bias_spread: {value: 0.007, assumed: 'as on the IoT-LAB M3'}
  per_kelvin: {value: 0.004, assumed: 'as on the IoT-LAB M3'}

retention:
  median_time: {value: 0.003s, assumed: 'an M3 shows signs of retention below 3 ms'}
  time_spread: {value: 0.38, source: 'the middle one of the Tribler project''s three SRAM chips'}
  jitter: {value: 0.03, assumed: 'a cell''s time is said to be fairly repeatable'}
  activation_energy: {value: 0.25eV, assumed: 'it gives 44 ms at -40 C, as Cakir et al. report of a 65 nm chip'}
  voltage: {value: 150mV, assumed: 'published values lie under 300 mV'}
  voltage_spread: {value: 50mV, assumed: 'published values lie under 300 mV'}

ramp:
  bias: {value: -0.2, assumed: 'an ATmega328''s weight falls by 0.08 on a slow ramp'}
  mismatch: {value: 0.25, assumed: 'that chip''s slow and fast patterns are 0.12 apart'}
  half_time: {value: 0.1s, assumed: 'no figure is known'}

aging:
  drift_per_year: {value: 0.045, assumed: 'as on the IoT-LAB M3'}
  time_exponent: {value: 0.21, source: 'typical of NBTI, JEDEC JEP122H'}
  voltage_exponent: {value: 3.4, source: 'typical of NBTI, JEDEC JEP122H'}
  activation_energy: {value: 0.05eV, source: 'typical of NBTI, JEDEC JEP122H'}
  recoverable: {value: 0.3, assumed: 'NBTI is known to recover in part'}
  recovery_time: {value: 168h, assumed: 'no figure is known'}
  typical_zeroed: {value: 27136, assumed: 'as much as firmware has worn on the IoT-LAB M3'}

past_use:
  median_time: {value: 0s, assumed: 'what wear the chips had is in the bias'}
  time_spread: {value: 0, assumed: 'what wear the chips had is in the bias'}
  zeros: {value: 0, assumed: 'what wear the chips had is in the bias'}

layout:
  - {mask: 0x261, amplitude: -0.2627, spread: 0, source: 'fitted to the dumps'' spectrum'}

clone:
  from: 32768
  size: 256
  temperature: 25C
  cells: |
    RmCi0UWqraLZp1iYd6ZVmkVTvq9gTkykvqOVp0pOKcJpUzy7QEBRu6iau07AUHtBO5JkQ7eTdpqaTWhlv1/MV7lumaqcYUpd
    nzm7a8maWpxnV0Y2tp+7cZ+9bqBRTbqdrTU0zaszsJa3Yz9kocC+STajp0Kzq0Rktj1Cxk0xJNFKpHtGP19M1TNEqpeWq6th
    YrMruZ7LrpppZ7TQnmQ8t+G7nVBLYbtz0mZFVVK6OmHVL61AM7rQVGdZZE5XxV3BRqxJQjdCrUbTWViZV2NeTKGbYb5EZbWR
    uV/mO8JvvkdGXKu6mscbbCzOVEljvrCdPa1spVS9ZD0vLmM2t2phX21lk7EpplrNW9IQuTyoXkhSoYo/XD5SSLfDvlfDklnc
    oHW4pVplyoiXN0VYTHSTV6G5okudS1pYjDqbsaakWWoUWJk/yDAxN5VYnMHqUXl9saS7omlUn6+keaFLaK6kajq/kaVdtXC2
    Tslok5nKemZnzTO9SqoouVpyR52XSV2tVattr2Ojt9CVZFppn2dlLoewXUDFYEXMi62mT6eLoLJfT6EiobI3rYbINs9XOU68
    TLpaUWExsylzVapHtpSsrJ83XE2Ztd2nn1OffKVMY7lSnGJEnrZAWZNkaze1OtRYY2+ycDupa0WWs6RXvLc/oFdekkVyrWqt
    um9en3NoTpdkdVA1Ul1usrSVyjU+LM4hXsKWu46XVGhaJMxLQWhOwaChop1XwVSq0aouTr+ch8iUraZMxdxHq0LCUqxEoKna
    mEjL23GqRsQ5rz3EPeA/XNO2YX05PlmqusOpdZOOvbimrrqfo5+5U5nBmlNRwZRAiWJVQay9qlovRqQ00Lw+LMNLo2GbZ746
    e1SUXsA3NR9c0dsxtUc3SWsuY7FbXdxFu8uqO3KlUVxNoi+cQsikyWiZkmAvRqGhSpZkbj1KvYxBrF7LLaOhY0OcZIxhUVeW
    MOClsbipsl/GSC+hU8WwbLM6YLyvtL/IXIluT8XerE5bXsJMYz6xRMmstFdKV5BNljKfZ3WUx2CKmbiQMb65W8dJx2DHiaQy
    uYtWblSWOU3Hh5GtcsClR2/DtK04Y7iVQLVPvUEtPz+tlF+7R2I1vljXTbAwylhkPnNATDIyhWhOVkBZQW5HV2avMs1pqalQ
    XT1AP643r1dhYF+rYU+yv7cvyEIxQcaSn7K5PsBGo7efp5rNs2G0zLGGSlu9pCs5olPUnsW7WKHJQ+O/q1HKV8rMMz5Wv7Zd
    qEBPqF2lQLeSvkCjULBKvMdfpJxsUFlfmmGiYEHLZKpnRV6wUuCnu7Ofq2eez8LE06lLdLo2Pp+tPclhp1xeQWkubbhkjFdh
    Y7ymtalJrUHYTKZhSGeobkZNY5Z5VyywWLi1aDuVabq9p6q6Mqw7lrXDYrmqazxWoau7k6S/w7Y4pKi+vFnKUcpUyj7cvJmq
    t0abNE+mPEHAYKdpZFi5nzSqr1y5t1mlO5VvPZlMv6BVqrRDtV+1VTtdMcKjqSSxt6fToMCMU5NFK0BPY2eU0c/HcTY1yrSN
    z5CqrkyuNU+epUJQYLtSR1dQdl6PzxXOqWlgVbkkTNpYttVGU6dTKplUjTFfXahKv6hovs9nx1OhokJCwGRTXki1iGaytKuo
    VUywZNdCaZOcy1pSaKrFU81EY85eX0aVvcGpe75SpXBhq0+WpaarkrKpV6CpyJ2hXtM0vVK+3FZKwTfXP2JZrkKbLbJeXTJs
    ZbRSZ1JVlqG3YltfdTxtZ2k6qchPRrY+xUfAS8DZzj9RpFRjVpRcra1cszpos55Zur5UM56gN8XBRca1nV+2pVA9ummxZZ5j
    cj7AXcySvj+Un2XAo1C2ZHNtnmqpcLeqkuOdymGsiaw9yEg2YtBvsW1JWz+he5/BYbAql0eTTcCtp0hZoUg0qjXjR7PEbqpo
    SD/ERFCwy6pNX1A7o5OPjE1WxF3PWalhvELZsprKjWpkkLxM26jFiaQyo0mWRWuHQEpSompVvDRZVkentUZxVqdXydbEqHVA
    1MGOqEi6q7hlkVZ3s7k5X6yOvqF2s5uLRka2O5pJRj/SslW8kZlerMzHpqnDpbhPX2VtY2K0vFSemGTMP1uJRDJld2JKr7vG
    u8FVsM28Il1vaE0pSaplU6x6PrO8aHZRY1CMvT62Y1+pZ5u2V1scWplXVKt3XLRmXEKxj0evsmLNpchmXEihWremjE4/VaJB
    oGS+S0Y8V0KJJ8A5pnzOnFtYNklWWL6tnsnQa86vi86UuVRmZYGlWZ6kJs5lYbU5ULhqS3HUt7Uql61ymsbNcLyheLVQlZ00
    samHoVyYML9wzTlUK6upxcNpPko/WzSZwsFfjbxpO46sNVBQUD+ucVNWrWW6valSv6W/pVhvuYqdSGpY1J9zq06Usp2ltE2m
    fbYyX5KdX0BVuVagbMG9RFfKvVlGtLszMb46iiitsmZmu1WsSlePVL3CeNW8qj25N8K1QS51UF0+ZSqdyceaoDvGQmlsoCrP
    ujdSv6BYm4y1aUJMtEXJkZXTobiaOsJLr25ETZlMqaedJc5PiExNhslwoqg2SbSbODy9kEiQs2A1SE1YHLI7K1mLZVfAkoq2
    16JJm0VWmx+fcq/MmbJHnqu6l2yAlqsqUFNHoSxjZLVoW0DHZJ0/q3JYp6Cmr0Isidc6z7BURjVGyJeynL5HJ9WdYqc0rbag
    uKBmI104TFk+X2QtPkm9Z7CJtD0hMaM+r3ZArau+pkY=
