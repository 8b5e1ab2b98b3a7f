-- name: AddSignature :execlastid
INSERT INTO signatures (project_id, task_id, gate, verdict, signer, actor, digest, tree, base, notes, answers, metrics, env, created_at)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: LastSignature :one
SELECT * FROM signatures WHERE project_id = ? AND task_id = ? AND gate = ? ORDER BY id DESC LIMIT 1;

-- name: LastApproval :one
SELECT * FROM signatures WHERE project_id = ? AND task_id = 0 AND gate = ? AND verdict <> 'blocked' ORDER BY id DESC LIMIT 1;

-- name: AddSignedFile :exec
INSERT INTO signed_files (signature_id, path, content) VALUES (?, ?, ?);

-- name: SignedFiles :many
SELECT * FROM signed_files WHERE signature_id = ? ORDER BY rowid;

-- name: SignedFile :one
SELECT content FROM signed_files WHERE signature_id = ? AND path = ?;

-- name: Signature :one
SELECT * FROM signatures WHERE id = ?;

-- name: DropProofs :exec
DELETE FROM proofs WHERE task_id = ?;

-- name: AddProof :exec
INSERT INTO proofs (task_id, gate, signature_id, job_id) VALUES (?, ?, ?, ?);

-- name: Proofs :many
SELECT * FROM proofs WHERE task_id = ? ORDER BY rowid;
