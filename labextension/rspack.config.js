// By default one module's id is a hash of the folder that it was built in, so no two builds would match.
module.exports = { optimization: { moduleIds: 'natural' } };
