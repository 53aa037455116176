apiVersion: v2
name: contractbench-episode
description: One episode, as one pod whose containers share a loopback interface and no files or processes.
version: 1.0.0
