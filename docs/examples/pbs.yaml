# ichnos cards identify ARCHIVE --out results --cluster pbs.yaml
jobqueue:
  pbs:
    jobs: 4                   # kept in the queue at once; each is replaced when its time runs out
    cores: 4                  # a job runs one worker on each core
    memory: 4 GiB             # for a whole job: 1 GiB a core is enough
    walltime: "04:00:00"      # keep the quotes
    job-extra-directives: ["-V"]  # hands your environment, S3 credentials included, to the jobs
    # resource-spec: nodes=1:ppn=4,mem=4gb  # for Torque; the default suits PBS Pro and OpenPBS
    # queue: workq
    # account: my-project
    # interface: ib0          # the network that joins this machine to the nodes
    # log-directory: logs
