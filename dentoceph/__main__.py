from dentoceph.cli.main import run

run()
