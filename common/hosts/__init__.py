"""Support for hosts: other machines that run model services for this one."""
