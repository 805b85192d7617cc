country: HK
timezone: Asia/Hong_Kong
delay: 0
