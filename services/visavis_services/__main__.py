from visavis_services.cli.main import run

run()
