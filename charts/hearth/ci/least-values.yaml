store:
  url: s3://hearth/least
