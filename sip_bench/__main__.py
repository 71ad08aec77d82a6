from sip_bench.cli import main

main()
