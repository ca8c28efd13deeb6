# ichnos cards identify ARCHIVE --out results --cluster slurm.yaml
jobqueue:
  slurm:
    jobs: 4                   # kept in the queue at once; each is replaced when its time runs out
    cores: 4                  # a job runs one worker on each core
    memory: 4 GiB             # for a whole job: 1 GiB a core is enough
    walltime: "04:00:00"      # keep the quotes
    # queue: compute          # the partition
    # account: my-project
    # interface: ib0          # the network that joins this machine to the nodes
    # log-directory: logs
    # job-extra-directives: ["--qos=long"]
    # job-script-prologue:
    #   - module load python
