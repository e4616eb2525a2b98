"""Thread jobs, on Celery workers.

The jobs table is the only record of a job. The broker carries ids, and may lose or repeat them:
a worker must claim a job in the table before it starts, and the server refills the broker's queue.
"""
