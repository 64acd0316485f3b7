apiVersion: v2
name: cert-manager
version: 1.0.0
description: A stand-in that brings the kind ClusterIssuer, and does none of the real one's work
